// Where updates come from: the page's own file, or the sim3d that served it.

const RETRY_MS = 2000;

export const link = { problem: "" };
let socket = null;

export function send(action, values = {}) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ action, ...values }));
}

export const give = (command) => send("Give", { command });

export function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export async function listen(hear, redraw) {
  const packed = document.getElementById("flight").textContent;
  if (!packed) return connect(hear, redraw);
  const stream = new Blob([decoded(packed)]).stream().pipeThrough(new DecompressionStream("gzip"));
  hear(await new Response(stream).json());
}

function connect(hear, redraw) {
  let error = "";
  socket = new WebSocket(`ws://${location.host}/feed`);
  socket.onmessage = ({ data }) => {
    const update = JSON.parse(data);
    if (update.error) return void (error = update.error);
    link.problem = "";
    hear(update);
    send("Ready");
  };
  socket.onclose = () => {
    link.problem = error || "sim3d is no longer running. The flight so far can still be played.";
    redraw();
    if (!error) setTimeout(connect, RETRY_MS, hear, redraw);
  };
}
