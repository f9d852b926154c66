// The core holds the SVG scatter trace, which is all that the figures use.
import Plotly from "plotly.js/lib/core";

export default Plotly;
