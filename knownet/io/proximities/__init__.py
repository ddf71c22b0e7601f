"""Proximity ratings for Pathfinder."""
