"""AI pilots: a fast line, the hands that fly it, and the search that fits both to a drone and a course."""
