// circRNAs not yet reported for a disease, which are reported to sponge one of its miRNAs.
// $disease: an id such as mesh:D013274
MATCH (d:Disease {id: $disease})<-[:ASSOCIATED_WITH]-(:MiRNA)-[:MATURES_TO*0..1]->(m:MiRNA)<-[:SPONGES]-(c:CircRNA)
WHERE NOT (c)-[:ASSOCIATED_WITH]->(d)
RETURN c.id AS circrna_id, collect(DISTINCT m.name) AS mirnas
ORDER BY size(mirnas) DESC, circrna_id
