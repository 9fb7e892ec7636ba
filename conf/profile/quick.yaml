# @package _global_
profile: quick  # small, offline, and never published
