declare const Plotly: import("./explorer").Plotly;
export default Plotly;
