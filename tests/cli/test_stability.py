import json


def test_text_lists_the_votes_and_the_ratio(run_cli):
    data = json.loads(run_cli("stability", "wine", "--json").stdout)
    lines = run_cli("stability", "wine").stdout.splitlines()
    first_vote = data["votes"][0]
    assert len(data["subsets"]) == 10
    assert lines[2].split() == [first_vote["name"], str(first_vote["votes"]), "yes"]
    assert f"Stability {data['ratio']:.2f}" in lines[-1]
