// Highlights the item under the pointer, with its links and neighbours, in both networks.

/**
 * @param {Element} network
 * @param {string | null} node The index of the item, or null to clear the highlight.
 */
function highlightNeighbours(network, node) {
  const highlightedNodes = new Set([node]);
  for (const link of network.querySelectorAll("[data-nodes]")) {
    const endpoints = (link.getAttribute("data-nodes") ?? "").split(" ");
    if (link.classList.toggle("highlighted", node !== null && endpoints.includes(node))) {
      for (const endpoint of endpoints) highlightedNodes.add(endpoint);
    }
  }
  for (const element of network.querySelectorAll("[data-node]")) {
    element.classList.toggle("highlighted", highlightedNodes.has(element.getAttribute("data-node")));
  }
}

document.addEventListener("pointerover", ({ target }) => {
  const node = target instanceof Element ? target.getAttribute("data-node") : null;
  for (const network of document.querySelectorAll(".network")) highlightNeighbours(network, node);
});
