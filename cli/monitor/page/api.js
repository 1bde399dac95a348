// Calls to the monitor; site.h lists them. The paths are relative, and so carry the token.

/** The monitor has refused a call, or has not answered. */
export class CallError extends Error {}

async function call(method, path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, {method}).catch(() => {
    throw new CallError('the monitor has stopped, and this is the last that it showed');
  });
  if (!response.ok) throw new CallError((await response.text()).trim());
  return response;
}

export const getJson = async (path, parameters) => (await call('GET', path, parameters)).json();

export const post = (path, parameters) => call('POST', path, parameters);

/** The header of frame.h, with its arrays as further properties. */
export async function getFrame(parameters) {
  const buffer = await (await call('GET', 'frame', parameters)).arrayBuffer();
  let offset = 0;
  const take = (Type, count) => {
    const array = new Type(buffer, offset, count);
    offset += array.byteLength;
    return array;
  };
  const frame = JSON.parse(new TextDecoder().decode(take(Uint8Array, take(Uint32Array, 1)[0])));
  frame.positions = take(Float64Array, 2 * frame.count);
  frame.tracks = take(Float64Array, 2 * frame.points);
  frame.serials = take(Uint32Array, frame.count);
  frame.classOf = take(Uint32Array, frame.count);
  frame.headings = take(Float32Array, frame.count);
  frame.trackLengths = take(Uint8Array, frame.count);
  return frame;
}
