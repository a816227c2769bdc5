// A disease's candidates that at least half of some cohort's blood exosome samples have.
// $disease: an id such as mesh:D013274
MATCH (:Disease {id: $disease})<-[p:PREDICTED {model: 'ranker'}]-(c:CircRNA)-[e:EXPRESSED_IN]->(cohort:Cohort)
WHERE e.frequency >= 0.5
RETURN p.rank AS rank, c.id AS circrna_id, p.probability AS probability, collect(cohort.name) AS cohorts
ORDER BY rank
