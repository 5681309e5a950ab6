def recipe_scores(*a):
    raise NotImplementedError


def recipe_settings(*a):
    raise NotImplementedError
