export { ApiError, badInput, type ApiErrorCode } from './api-error.js';
export { callerContext, Departure, type CallerContext } from './departure.js';
export { eventStream } from './event-stream.js';
export { Execution } from './execution.js';
export { createErrorFormatter } from './format-error.js';
export { Label, selectorArgument, toLabelList } from './label.js';
export { cutPage, decodeCursor, PageArgs, PageInfo, PageOf, pageSize, type Page } from './paging.js';
export { DateTimeScalar, DurationScalar, JsonScalar } from './scalars.js';
export { UserError, UserErrorCode } from './user-error.js';
