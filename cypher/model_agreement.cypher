// The candidates for a disease that at least two models put in their top 100, those with most models first.
// $disease: an id such as mesh:D013274
MATCH (c:CircRNA)-[p:PREDICTED]->(:Disease {id: $disease})
WHERE p.rank <= 100
WITH c, p ORDER BY p.model
WITH c, collect(p.model) AS models, collect(p.rank) AS ranks, avg(p.rank) AS mean_rank
WHERE size(models) > 1
RETURN c.id AS circrna_id, models, ranks
ORDER BY size(models) DESC, mean_rank, circrna_id
