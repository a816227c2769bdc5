// A disease and its subtypes, each with the number of circRNAs reported for it.
// $disease: an id such as mesh:D013274
MATCH (d:Disease)-[:IS_A*0..]->(:Disease {id: $disease})
WITH DISTINCT d
RETURN d.id AS disease_id, d.name AS disease, COUNT { (:CircRNA)-[:ASSOCIATED_WITH]->(d) } AS circrnas
ORDER BY circrnas DESC, disease_id
