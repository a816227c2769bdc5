// The miRNAs that a circRNA is reported to sponge, and the genes that those are reported to target.
// $circrna: an id such as circbase:hsa_circ_0000284
MATCH (:CircRNA {id: $circrna})-[s:SPONGES]->(m:MiRNA)
OPTIONAL MATCH (m)-[:TARGETS]->(g:Gene)
RETURN m.name AS mirna, s.pmids AS pmids, collect(g.name) AS targets
ORDER BY mirna
