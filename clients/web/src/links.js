// Opens one link to the server, by WebTransport or by WebSocket.

/**
 * @typedef {object} Link
 * @property {boolean} datagrams
 * @property {(receive: (packet: Uint8Array) => void, closed: () => void) => void} listen
 * @property {(packet: Uint8Array<ArrayBuffer>) => void} send
 * @property {() => void} close
 */

/** @typedef {"webtransport" | "websocket"} TransportName */

/** The milliseconds that WebTransport has to itself, and that it has at all, when either will do. */
const HEAD_START = 400;
const PATIENCE = 750;
/** Closing a session discards the datagrams that have yet to leave, so it waits this long. */
const CLOSE_DELAY = 250;
const WAITING_DATAGRAMS = 1024;

/**
 * @param {URL} url of the server's `connect` route
 * @param {TransportName | undefined} only
 * @returns {Promise<Link>}
 */
export async function openLink(url, only) {
  if (only === "webtransport") return openSession(url);
  // Browsers have WebTransport only on `https` pages and on localhost.
  if (only === "websocket" || !globalThis.WebTransport) return openSocket(url);

  const [began, abandon] = [performance.now(), new AbortController()];
  const session = openSession(url, abandon.signal).catch(() => undefined);
  const early = await Promise.race([session, pause(HEAD_START)]);
  if (early) return early;
  // A WebSocket opens meanwhile, so that it is ready if UDP turns out to be blocked.
  const socket = openSocket(url).catch(() => undefined);
  const late = await Promise.race([session, pause(began + PATIENCE - performance.now())]);
  if (late) socket.then((unused) => unused?.close());
  else abandon.abort();
  return late ?? (await socket) ?? Promise.reject(new Error("no link opened"));
}

/**
 * @param {number} milliseconds
 * @returns {Promise<undefined>}
 */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * @param {URL} url
 * @returns {Promise<Link>}
 */
async function openSocket(url) {
  const socket = new WebSocket(url.href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  await new Promise((onopen, onclose) => Object.assign(socket, { onopen, onclose }));
  return {
    datagrams: false,
    listen(receive, closed) {
      if (socket.readyState !== WebSocket.OPEN) return closed();
      socket.onmessage = ({ data }) => receive(new Uint8Array(data));
      socket.onclose = closed;
    },
    send: (packet) => socket.readyState === WebSocket.OPEN && socket.send(packet),
    close: () => socket.close(),
  };
}

/**
 * @param {URL} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<Link>}
 */
async function openSession(url, signal) {
  const offer = await (await fetch(new URL("transport", url), { signal })).json();
  if (!offer) throw new Error("the server offers no WebTransport");
  const host = (url.hostname === "localhost" && offer.loopback) || url.hostname;
  const hashes = offer.certificateHash && [{ algorithm: "sha-256", value: new Uint8Array(offer.certificateHash) }];
  const session = new WebTransport(`https://${host}:${offer.port}/tickwire/connect`, {
    ...(hashes && { serverCertificateHashes: hashes }),
    congestionControl: "low-latency",
  });
  const ended = session.closed.catch(() => {});
  signal?.addEventListener("abort", () => session.close());
  await session.ready;

  /** @type {any} The standard has renamed both of the members that are used here. */
  const datagrams = session.datagrams;
  // By default a browser keeps one datagram for the page, and a large frame is several.
  datagrams["incomingMaxBufferedDatagrams" in datagrams ? "incomingMaxBufferedDatagrams" : "incomingHighWaterMark"] =
    WAITING_DATAGRAMS;
  const writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
  return {
    datagrams: true,
    async listen(receive, closed) {
      const reader = datagrams.readable.getReader();
      for (let next; (next = await reader.read().catch(() => undefined)) && !next.done; ) receive(next.value);
      ended.then(closed);
    },
    // A failure shows as the end of the session.
    send: (packet) => writer.write(packet).catch(() => {}),
    close: () => setTimeout(() => session.close(), CLOSE_DELAY),
  };
}
