// Drugs that CTD lists as therapeutic for a circRNA's diseases. It says nothing of their effect on the circRNA.
// $circrna: an id such as circbase:hsa_circ_0000284
MATCH (:CircRNA {id: $circrna})-[:ASSOCIATED_WITH]->(d:Disease)<-[t:ASSOCIATED_WITH]-(drug:Drug)
WHERE 'therapeutic' IN t.claim_effects
RETURN drug.name AS drug, collect(d.name) AS diseases
ORDER BY size(diseases) DESC, drug
