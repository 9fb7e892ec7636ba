"""The experiments of Yu et al., IJCAI 2020, and the `cdd` command that runs them."""
