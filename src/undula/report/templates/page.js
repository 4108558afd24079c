// The buttons are listed, so that none that uploads a chart can appear.
const config = {
  responsive: true,
  scrollZoom: false,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetViews", "toImage"]],
};

async function draw(figure) {
  const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
  // A finger should scroll the page, until its owner picks the zoom button.
  if (matchMedia("(pointer: coarse)").matches && !layout.scene) layout.dragmode = false;
  const chart = figure.querySelector(".chart");
  delete layout.height; // The style sheet has the last word.
  if (layout.scene) {
    // A scene is framed by its height, so a narrow one needs the camera farther back.
    const retreat = Math.max(1, (1.15 * chart.clientHeight) / chart.clientWidth);
    for (const axis of "xyz") layout.scene.camera.eye[axis] *= retreat;
  }
  await Plotly.newPlot(chart, data, layout, config);
  figure.dataset.drawn = "";
}

for (const menu of document.querySelectorAll("select")) {
  menu.addEventListener("change", () => {
    menu.closest("section").querySelectorAll("figure").forEach((figure, position) => {
      figure.hidden = position !== menu.selectedIndex;
      if (!figure.hidden) draw(figure);
    });
  });
}

(async () => {
  for (const figure of document.querySelectorAll("figure:not([hidden])")) {
    await draw(figure);
    await new Promise(setTimeout); // Let the browser show each chart as it comes.
  }
})();
