// circRNAs reported as both up and down in a disease.
// $disease: an id such as mesh:D013274
MATCH (c:CircRNA)-[a:ASSOCIATED_WITH]->(:Disease {id: $disease})
WHERE 'up' IN a.claim_effects AND 'down' IN a.claim_effects
RETURN c.id AS circrna_id, a.claim_pmids AS pmids, a.claim_effects AS effects
ORDER BY circrna_id
