"""Where the bundled Python finds its kernels."""

from numba.core.caching import InTreeCacheLocator


class BesideTheSource(InTreeCacheLocator):
    """As numba's own, which passes over a folder that it cannot write to, such as a shared drive."""

    def ensure_cache_path(self) -> None:
        pass
