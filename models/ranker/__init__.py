"""The default model: trained on the past to rank what was reported next."""
