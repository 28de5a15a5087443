import type { Response } from 'express';

/** Builds the body of an error reply, for a route whose clients expect another API's form. */
export type ErrorForm = (status: number, message: string) => object;

const forms = new WeakMap<Response, ErrorForm>();

export function setErrorForm(response: Response, form: ErrorForm): void {
  forms.set(response, form);
}

/** Sends `body`, unless the route has an error form of its own. */
export function sendErrorReply(response: Response, status: number, message: string, body: unknown): void {
  response.status(status).json(forms.get(response)?.(status, message) ?? body);
}
