// A disease's top candidates, by each model.
// $disease: an id such as mesh:D013274
MATCH (c:CircRNA)-[p:PREDICTED]->(:Disease {id: $disease})
WHERE p.rank <= 20
OPTIONAL MATCH (g:Gene)-[:HOSTS]->(c)
RETURN p.model AS model, p.rank AS rank, c.id AS circrna_id, g.name AS host_gene, p.score AS score,
  p.probability AS probability, p.specific AS specific, p.maybe_known AS maybe_known, p.tied AS tied
ORDER BY model, rank
