"""The shop: browsing, buying and selling parts."""

from dronesim.client.screens.shop.screen import ShopScreen

__all__ = ["ShopScreen"]
