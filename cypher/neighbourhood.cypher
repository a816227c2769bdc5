// A circRNA's host gene, diseases and sponged miRNAs, as paths to draw.
// $circrna: an id such as circbase:hsa_circ_0000284
MATCH path = (:CircRNA {id: $circrna})-[:HOSTS|ASSOCIATED_WITH|SPONGES]-()
RETURN path
