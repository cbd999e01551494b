from tests.scenarios.shop import (
    BROKEN_CART,
    CART,
    PULL,
    REACTION,
    fix_discount,
    red_pull,
    writes,
)


def test_a_fix_is_published_where_the_work_tree_differs_from_the_blobs(stage, repo):
    header = "# $Id$\n"
    repo.commit("main", {".gitattributes": "*.py text eol=crlf ident\n", "cart.py": header + CART})
    pull = red_pull(stage, repo, {"cart.py": header + BROKEN_CART})
    stage.model.add(*fix_discount())
    pull.comment("/autofix")
    assert writes(stage) == sorted([*PULL, REACTION])
    committed = repo.git.run("show", f"{repo.pulls[1].head_sha}:cart.py")
    assert committed == (header + CART).encode()
