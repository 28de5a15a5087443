export { ApiError, badInput, type ApiErrorCode } from './api-error.js';
export {
  CurrentCaller,
  Departure,
  departureOf,
  seesCluster,
  seesNamespace,
  type Caller,
  type CallerContext,
  type Scope,
} from './caller.js';
export { eventStream } from './event-stream.js';
export { Execution } from './execution.js';
export { Faults, InputFault } from './faults.js';
export { createErrorFormatter } from './format-error.js';
export { isId, parseId } from './ids.js';
export { Label, selectorArgument, toLabelList } from './label.js';
export { refusalOfOperation } from './limits/check-operation.js';
export { parseQuery } from './limits/parse-query.js';
export { nameKey, nameProblem, tidyName } from './names.js';
export { OptionalText } from './optional-text.js';
export { cutPage, decodeCursor, PageArgs, PageInfo, PageOf, pageSize, type Page } from './paging.js';
export { dateTime, DateTimeScalar, DurationScalar, JsonScalar } from './scalars.js';
export { DeletePayload, Payload, UserError, UserErrorCode } from './user-error.js';
