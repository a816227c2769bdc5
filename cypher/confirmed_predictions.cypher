// Pairs that a model predicted for a disease, or for a parent of it, before they were reported.
// $disease: an id such as mesh:D013274
MATCH (c:CircRNA)-[a:ASSOCIATED_WITH]->(:Disease {id: $disease})
WHERE a.predicted_by IS NOT NULL
RETURN c.id AS circrna_id, a.predicted_by AS models, a.predicted_in AS runs, a.pmids AS pmids
ORDER BY circrna_id
