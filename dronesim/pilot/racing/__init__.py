"""AI pilots: a fast line, the tracker that flies it, and the search that fits both to a drone and a course."""
