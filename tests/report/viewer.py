"""Access to the viewer's state from browser tests."""


def wait_until_drawn(page):
    page.evaluate("""async () => {
        do await new Promise(requestAnimationFrame); while (viewer.components.network.isAnimating);
    }""")


def evaluate_state(page, expression, argument=None):
    """Return `expression`, which can use store, network, run, snapshot and argument."""
    wait_until_drawn(page)
    return page.evaluate(
        f"""argument => {{
            const {{ store, network }} = viewer.components, {{ run, snapshot }} = store;
            return {expression};
        }}""",
        argument,
    )


def get_canvas_position(page, label):
    return evaluate_state(
        page,
        """[network.camera.projectX(network.layout.x[run.labels.indexOf(argument)]),
            network.camera.projectY(network.layout.y[run.labels.indexOf(argument)])]""",
        label,
    )


def get_page_position(page, label):
    x, y = get_canvas_position(page, label)
    box = page.locator("canvas").bounding_box()
    return box["x"] + x, box["y"] + y


def get_pixel(page, label):
    position = get_canvas_position(page, label)
    return evaluate_state(
        page, "[...network.context.getImageData(...argument, 1, 1).data].slice(0, 3)", position
    )


def list_drawn_nodes(page):
    return evaluate_state(page, "network.scene.nodes.map(node => run.labels[node])")


def list_drawn_links(page):
    """Return the source label, target label and weight of each drawn link."""
    return evaluate_state(
        page,
        """network.content.links.map(link => [
            run.labels[run.sources[link]], run.labels[run.targets[link]], snapshot.weights[link],
        ])""",
    )


def select_by_search(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")


def read_values(page, selector):
    """Return a description list as a dictionary."""
    names, values = (page.locator(f"{selector} {tag}").all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(names, values, strict=True))


def read_bars(page, selector):
    """Return the text and the value of each row of a ranked list."""
    texts = page.locator(f"{selector} button > span").all_inner_texts()
    values = page.locator(f"{selector} button > b").all_inner_texts()
    return list(zip(texts, map(float, values), strict=True))
