// The diseases reported for a circRNA, those with most papers first.
// $circrna: an id such as circbase:hsa_circ_0000284
MATCH (:CircRNA {id: $circrna})-[a:ASSOCIATED_WITH]->(d:Disease)
RETURN d.id AS disease_id, d.name AS disease, a.claim_pmids AS pmids, a.claim_effects AS effects, a.sources AS sources
ORDER BY size(a.pmids) DESC, disease_id
