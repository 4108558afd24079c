"""A recording, coloured by the label of each stretch."""

from plotly.graph_objects import Figure

from undula.learn.fitted.timeline import Timeline
from undula.report.figures import style
from undula.report.figures.panels import in_local_time, stacked, x_values
from undula.report.figures.series import panels_of
from undula.report.figures.text import literal

UNSURE = 0.25  # A run with less confidence is drawn grey.
_MOST_CHANNELS = 4
# Each band is a shape, and a browser draws thousands of them slowly.
_MOST_BANDS = 400


def timeline(result: Timeline, index: int = 0) -> Figure:
    """Draw one recording of a timeline, over a band of colour for each of its longest runs."""
    data = in_local_time(result.data)
    name, times = (
        data.names[index] if data.names else index,
        data.times[index] if data.times else None,
    )
    panels = panels_of(data, [(index, at) for at in range(min(data.n_channels, _MOST_CHANNELS))])
    figure = stacked([panel._replace(colour=style.INK) for panel in panels])
    figure.update_traces(showlegend=False)
    runs = sorted(
        (run for run in result if run.series == name), key=lambda run: run.start - run.end
    )
    classes, shapes, listed = result.windows.classes.tolist(), [], set()
    for run in runs[:_MOST_BANDS]:
        last = min(run.end, int(data.lengths[index]) - 1)
        left, right = x_values(times, [run.start, last]).tolist()
        label, colour = literal(run.label, 20), style.colour_of(classes.index(run.label))
        if run.confidence < UNSURE:
            label, colour = "unsure", style.MUTED
        shapes.append(
            {"type": "rect", "x0": left, "x1": right, "yref": "paper", "y0": 0, "y1": 1}
            | {
                "fillcolor": colour,
                "opacity": 0.3,
                "layer": "below",
            }
            | {"line": {"width": 0}, "name": label, "showlegend": label not in listed}
            # The name within the band tells labels apart where their colours do not.
            | {
                "label": {
                    "text": label if run.end - run.start > data.lengths[index] / 15 else "",
                    "textposition": "bottom center",
                }
            }
        )
        listed.add(label)
    return figure.update_layout(shapes=shapes, showlegend=True, margin={"t": 40})
