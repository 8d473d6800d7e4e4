// A real delay between the browser and the server: a TCP proxy on loopback.

import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function slowNetwork(t, port, roundTrip) {
  const sockets = new Set();
  let isDown = false;

  function forward(from, to) {
    sockets.add(from.setNoDelay());
    from.on("data", (bytes) => setTimeout(() => to.write(bytes), roundTrip / 2));
    from.on("error", () => {});
    from.on("close", () => {
      sockets.delete(from);
      setTimeout(() => to.end(), roundTrip / 2);
    });
  }

  const proxy = createServer((browser) => {
    if (isDown) return void browser.destroy();
    const server = connect(port, "127.0.0.1");
    forward(browser, server);
    forward(server, browser);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");

  const network = {
    url: `http://localhost:${proxy.address().port}`,
    cut() {
      isDown = true;
      for (const socket of sockets) socket.destroy();
    },
    mend() {
      isDown = false;
    },
  };
  t.after(() => {
    network.cut();
    proxy.close();
  });
  return network;
}
