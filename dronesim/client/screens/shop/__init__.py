"""The shop: browsing, buying and selling parts."""
