"""Named queries. Each `.cypher` file runs as it stands in any Neo4j client."""
