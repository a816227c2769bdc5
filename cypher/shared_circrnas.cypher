// The circRNAs reported for both of two diseases.
// $disease: an id such as mesh:D013274
// $other: an id such as mesh:D015179
MATCH (:Disease {id: $disease})<-[a:ASSOCIATED_WITH]-(c:CircRNA)-[b:ASSOCIATED_WITH]->(:Disease {id: $other})
RETURN c.id AS circrna_id, a.pmids AS pmids, b.pmids AS other_pmids
ORDER BY circrna_id
