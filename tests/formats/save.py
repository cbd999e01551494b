import json
from pathlib import Path
from tempfile import TemporaryDirectory

from app.store.format import FORMAT
from tests.formats import snapshots, story
from tests.stage import Stage


def answers_of(stage):
    get = snapshots.api(stage, "saved")
    lists = {"/api/incidents": "?state=all", "/api/runs": ""}
    paths = ["/api/flakes", "/api/credit", *(path + query for path, query in lists.items())]
    for path, query in lists.items():
        paths += [f"{path}/{item['id']}" for item in get(path + query)["items"]]
    return {path: get(path) for path in paths}


def main():
    with TemporaryDirectory() as folder, Stage(Path(folder)) as stage:
        story.leave_work_undone(stage, story.live(stage))
        answers, keys = answers_of(stage), snapshots.dump(stage.redis)
        lasting = [key for key in keys if stage.redis.ttl(key) == -1]
    saved = {"answers": answers, "keys": keys, "never_expiring": lasting}
    text = json.dumps(saved, indent=1).replace(folder, "/srv/autofix")
    Path(__file__).with_name(f"format-{FORMAT}.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
