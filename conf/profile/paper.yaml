# @package _global_
profile: paper  # full size
