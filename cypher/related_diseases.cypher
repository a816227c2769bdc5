// The diseases that share circRNAs with this one, those that share most first.
// $disease: an id such as mesh:D013274
MATCH (:Disease {id: $disease})<-[:ASSOCIATED_WITH]-(c:CircRNA)-[:ASSOCIATED_WITH]->(d:Disease)
RETURN d.id AS disease_id, d.name AS disease, count(c) AS shared
ORDER BY shared DESC, disease_id
