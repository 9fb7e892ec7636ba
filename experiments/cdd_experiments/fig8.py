"""Loading the autoencoders that `cdd experiment=fig8` trains. This is a public name."""

from cdd_experiments.paper.fig8.autoencoder.checkpoints import load

__all__ = ["load"]
