// A circRNA's level in each cohort of exoRBase that detects it.
// $circrna: an id such as circbase:hsa_circ_0000284
MATCH (:CircRNA {id: $circrna})-[e:EXPRESSED_IN]->(cohort:Cohort)
RETURN cohort.name AS cohort, e.mean AS mean, e.frequency AS frequency
ORDER BY cohort
