// A gene's circRNAs, with the number of diseases reported for each.
// $gene: a symbol such as HIPK3
MATCH (:Gene {name: $gene})-[:HOSTS]->(c:CircRNA)
RETURN c.id AS circrna_id, c.hg38 AS hg38, c.length AS length, COUNT { (c)-[:ASSOCIATED_WITH]->() } AS diseases
ORDER BY diseases DESC, circrna_id
