// Calls to the API. The session travels as a header, which no other site can make a browser send.

export const session = JSON.parse(localStorage.session ?? "{}");

export function keep(opened) {
  localStorage.session = JSON.stringify(Object.assign(session, opened));
}

export function leave() {
  localStorage.removeItem("session");
  location.reload();
}

export async function request(method, url, body, token = session.token) {
  const isFile = body instanceof Blob;
  const headers = {
    Authorization: `Bearer ${token}`,
    "Content-Type": isFile ? "application/octet-stream" : "application/json",
  };
  let response;
  try {
    response = await fetch(url, { method, headers, body: isFile ? body : JSON.stringify(body) });
  } catch {
    throw new Error("fieldlore does not answer. Run `fieldlore status` to see why.");
  }
  if (response.status === 401 && token && token === session.token) leave();
  const answer = await response
    .json()
    .catch(() => ({ detail: `The server answered ${response.status}. See logs/api.log in its home.` }));
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}

export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return new URLSearchParams(pairs.filter(([, value]) => value !== "" && value != null));
}

export const part = encodeURIComponent;
export const get = (path, values = {}) => request("GET", `v1/${path}?${query(values)}`);
export const post = (path, body = {}, values = {}) => request("POST", `v1/${path}?${query(values)}`, body);
export const put = (path, body) => request("PUT", `v1/${path}`, body);

// For a panel that only some roles may see.
export const ifAllowed = (answer, otherwise = []) =>
  answer.catch((error) => (error.status === 403 ? otherwise : Promise.reject(error)));
