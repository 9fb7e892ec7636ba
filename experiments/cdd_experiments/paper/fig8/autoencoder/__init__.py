"""The autoencoders of A.5, which Fig. 8, its search and the benchmark share.

Flax and Orbax take seconds to import, so other modules import `networks`, `steps`, `checkpoints`
and `training` only when they run.
"""
