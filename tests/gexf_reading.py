"""A reader for dynamic GEXF that treats intervals as closed, as Gephi does."""

from lxml import etree


def graph_at(path, time):
    """Return the nodes with their attribute values, and the link weights, at `time`."""
    root = etree.parse(path)
    titles = {a.get("id"): a.get("title") for a in root.iterfind(".//{*}attribute")}

    def find_active(item, tag):
        intervals = [part for part in item.iterfind(f".//{{*}}{tag}") if part.get("start")]
        return [
            part for part in intervals if float(part.get("start")) <= time <= float(part.get("end"))
        ]

    def read_values(item):
        pairs = [
            (titles[v.get("for")], _parse_value(v.get("value")))
            for v in find_active(item, "attvalue")
        ]
        assert len(dict(pairs)) == len(pairs), "intervals overlap"
        assert len(find_active(item, "spell")) == 1, "spells overlap"
        return dict(pairs)

    nodes = {
        n.get("id"): read_values(n) for n in root.iterfind(".//{*}node") if find_active(n, "spell")
    }
    edges = {}
    for edge in root.iterfind(".//{*}edge"):
        if find_active(edge, "spell"):
            key = frozenset(filter(None, map(edge.get, ("source", "target", "kind"))))
            edges[key] = read_values(edge).get("signed_weight", read_values(edge)["Weight"])
    return nodes, edges


def _parse_value(text):
    try:
        return float(text)
    except ValueError:
        return text
