// The diseases published as candidates for a circRNA, by each model.
// $circrna: an id such as circbase:hsa_circ_0000284
MATCH (:CircRNA {id: $circrna})-[p:PREDICTED]->(d:Disease)
RETURN p.model AS model, d.id AS disease_id, d.name AS disease, p.score AS score, p.probability AS probability
ORDER BY model, score DESC, disease_id
