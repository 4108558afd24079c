// Drawing and zooming. Our own buttons replace plotly's toolbar, because a keyboard cannot reach
// that toolbar, it covers the legend on a phone, and one of its buttons may upload the chart.
const config = { responsive: true, scrollZoom: false, displayModeBar: false, showTips: false, doubleClick: "reset" };

function darkened(value, isColour = false) {
  if (typeof value === "string") return isColour ? (darkColours[value] ?? value) : value;
  if (Array.isArray(value)) return value.map((item) => darkened(item, isColour));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, darkened(item, /color/.test(key))]));
}

async function draw(figure) {
  const plain = JSON.parse(figure.querySelector("script").textContent);
  const { data, layout } = document.documentElement.dataset.theme === "dark" ? darkened(plain) : plain;
  // A finger should scroll the page. The buttons zoom.
  if (matchMedia("(pointer: coarse)").matches && !layout.scene) layout.dragmode = false;
  const chart = figure.querySelector(".chart");
  delete layout.height; // The height comes from CSS, which limits it on a phone.
  if (layout.scene) {
    // A scene is framed by its height, so a narrow one needs the camera farther back.
    const distance = Math.max(1, (1.15 * chart.clientHeight) / chart.clientWidth);
    for (const axis of "xyz") layout.scene.camera.eye[axis] *= distance;
  }
  for (const title of layout.annotations ?? []) {
    // Shrink a panel's title that would run off a narrow chart. A letter is about half as wide as high.
    const size = (chart.clientWidth - 60) / (0.52 * String(title.text).replace(/<.*?>/g, "").length);
    if (size < 12) title.font = { ...title.font, size };
  }
  await Plotly.newPlot(chart, data, layout, config);
  await shortenBandNames(chart);
  if (layout.meta?.is_over_time) {
    chart.on("plotly_relayout", (change) => /xaxis/.test(Object.keys(change)) && fitValues(chart));
    if (layout.meta.starts_zoomed) await fitValues(chart);
  }
  if (!figure.querySelector(".tools")) chart.before(toolsOf(figure, chart, layout.meta?.is_over_time));
  figure.dataset.drawn = "";
}

// Cut the name in each band to the letters that fit, so that neighbours do not overprint.
function shortenBandNames(chart) {
  const time = chart._fullLayout.xaxis;
  const texts = (chart.layout.shapes ?? []).flatMap(({ x0, x1, label }, position) => {
    const letters = label?.text?.match(/&#\d+;|./gu) ?? [];
    const room = letters.length && Math.floor((time.r2p(x1) - time.r2p(x0)) / 7);
    return letters.length > room ? [[`shapes[${position}].label.text`, `${letters.slice(0, Math.max(1, room - 1)).join("")}…`]] : [];
  });
  return texts.length && Plotly.relayout(chart, Object.fromEntries(texts));
}

// Fit each value axis to what is in view.
function fitValues(chart) {
  const time = chart._fullLayout.xaxis;
  const [left, right] = time.range.map((edge) => time.r2c(edge));
  const extents = {};
  for (const points of chart.calcdata) {
    const name = points[0].trace.yaxis.replace("y", "yaxis");
    const axis = chart.layout[name];
    if (points[0].trace.type !== "scatter" || axis.tickvals || axis.rangemode) continue;
    for (const { x, y } of points) {
      if (!(x >= left && x <= right && Number.isFinite(y))) continue;
      const [low, high] = extents[name] ?? [y, y];
      extents[name] = [Math.min(low, y), Math.max(high, y)];
    }
  }
  const ranges = Object.entries(extents).map(([name, [low, high]]) => {
    const margin = 0.07 * (high - low || Math.abs(high) || 1);
    return [`${name}.range`, [low - margin, high + margin]];
  });
  return Plotly.relayout(chart, Object.fromEntries(ranges));
}

// Scale the view about its middle, and shift it by a share of its width.
function move(chart, isOverTime, scale, shift) {
  const ranges = (isOverTime || shift ? ["xaxis"] : ["xaxis", "yaxis"]).map((name) => {
    const axis = chart._fullLayout[name];
    const [low, high] = axis.range.map((edge) => axis.r2l(edge));
    const middle = (low + high) / 2 + shift * (high - low);
    return [`${name}.range`, [-1, 1].map((side) => axis.l2r(middle + (side * scale * (high - low)) / 2))];
  });
  Plotly.relayout(chart, Object.fromEntries(ranges));
}

function toolsOf(figure, chart, isOverTime) {
  const zooms = [
    ["+", "Zoom in", () => move(chart, isOverTime, 0.5, 0)],
    ["−", "Zoom out", () => move(chart, isOverTime, 2, 0)],
    ["←", "Move left", () => move(chart, isOverTime, 1, -0.4)],
    ["→", "Move right", () => move(chart, isOverTime, 1, 0.4)],
  ];
  const canZoom = chart.data.some((trace) => trace.type === "scatter") && !chart.layout.scene;
  const actions = [
    ...(canZoom ? zooms : []),
    ...(canZoom || chart.layout.scene ? [["Reset", "Reset the view", () => draw(figure)]] : []),
    ["Save", "Save as a picture", () => Plotly.downloadImage(chart, { format: "png", scale: 2 })],
  ];
  const buttons = actions.map(([text, title, onclick]) => element("button", { type: "button", title, ariaLabel: title, onclick }, text));
  return element("div", { className: "tools" }, ...buttons);
}

async function drawAll() {
  const figures = document.querySelectorAll("figure:not([hidden])");
  for (const figure of figures) delete figure.dataset.drawn;
  for (const figure of figures) {
    await draw(figure);
    await new Promise(setTimeout); // Let the browser show each chart as it comes.
  }
}

for (const menu of document.querySelectorAll("select")) {
  menu.addEventListener("change", () => {
    menu.closest("section").querySelectorAll("figure").forEach((figure, position) => {
      figure.hidden = position !== menu.selectedIndex;
      if (!figure.hidden) draw(figure);
    });
  });
}
