/** A refusal or failure: `code` is for programs, such as `"room_full"`, and `message` for people. */
export class TickwireError extends Error {
  /** @param {{ code: string, message: string }} reason */
  constructor({ code, message }) {
    super(message);
    this.name = "TickwireError";
    this.code = code;
  }
}
