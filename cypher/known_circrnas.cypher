// The circRNAs reported for a disease or any of its subtypes, those with most papers first.
// $disease: an id such as mesh:D013274
MATCH (d:Disease)-[:IS_A*0..]->(:Disease {id: $disease})
WITH DISTINCT d
MATCH (c:CircRNA)-[a:ASSOCIATED_WITH]->(d)
RETURN c.id AS circrna_id, d.name AS disease, a.claim_pmids AS pmids, a.claim_effects AS effects, a.sources AS sources
ORDER BY size(a.pmids) DESC, circrna_id, disease
