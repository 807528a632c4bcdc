// Package otel reports a server's requests to OpenTelemetry, by the semantic
// conventions for MCP.
//
//	srv := runtime.NewServer(service, otel.Instrument(otel.Config{}))
//
// Each request has a server span, which continues the trace named in its _meta
// and is the parent of the function's spans, and counts in the histogram
// mcp.server.operation.duration. Neither holds an argument value, a resource's
// URI (which has them), an error's text, a token or a session id.
package otel

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/semconv/v1.41.0/mcpconv"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpgen/mcpgen/runtime"
)

const scope = "github.com/mcpgen/mcpgen/runtime/otel"

// Attributes that the conventions have no name for.
const (
	outcomeKey   = attribute.Key("mcpgen.outcome")
	referenceKey = attribute.Key("mcpgen.reference")
	resourceKey  = attribute.Key("mcpgen.resource") // the template, or the fixed URI
)

// Config says where to report. The providers default to the global ones, and
// the propagator to W3C trace context and baggage, which MCP prescribes.
type Config struct {
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	Propagator     propagation.TextMapPropagator
}

// Instrument returns the option that reports spans and metrics.
func Instrument(c Config) runtime.Option {
	if c.TracerProvider == nil {
		c.TracerProvider = otel.GetTracerProvider()
	}
	if c.MeterProvider == nil {
		c.MeterProvider = otel.GetMeterProvider()
	}
	if c.Propagator == nil {
		c.Propagator = propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{})
	}
	duration, err := mcpconv.NewServerOperationDuration(c.MeterProvider.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL)),
		metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300))
	if err != nil {
		otel.Handle(err)
	}
	o := &observer{c.TracerProvider.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL)), duration, c.Propagator}
	return runtime.WithObserver(o.observe)
}

type observer struct {
	tracer     trace.Tracer
	duration   mcpconv.ServerOperationDuration
	propagator propagation.TextMapPropagator
}

func (o *observer) observe(ctx context.Context, e *runtime.Event) (context.Context, func()) {
	name, attrs := describe(e)
	opts := []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(attrs...)}
	if e.ID != "" {
		opts = append(opts, trace.WithAttributes(semconv.JSONRPCRequestID(e.ID)))
	}
	if revision.MatchString(e.Revision) {
		opts = append(opts, trace.WithAttributes(semconv.McpProtocolVersion(e.Revision)))
	}
	if e.Caller.Address.IsValid() {
		opts = append(opts, trace.WithAttributes(semconv.ClientAddress(e.Caller.Address.String())))
	}

	// The parent is in _meta, or else is the HTTP request's, which is then linked.
	if !trace.SpanContextFromContext(ctx).IsValid() {
		ctx = o.propagator.Extract(ctx, propagation.HeaderCarrier(e.Caller.Header))
	}
	ambient := trace.SpanContextFromContext(ctx)
	meta := propagation.MapCarrier{}
	for _, key := range o.propagator.Fields() {
		meta[key], _ = e.Meta[key].(string)
	}
	ctx = o.propagator.Extract(ctx, meta)
	if ambient.IsValid() && !ambient.Equal(trace.SpanContextFromContext(ctx)) {
		opts = append(opts, trace.WithLinks(trace.Link{SpanContext: ambient}))
	}

	ctx, span := o.tracer.Start(ctx, name, opts...)
	return ctx, func() {
		defer span.End()
		ending := []attribute.KeyValue{outcomeKey.String(string(e.Outcome))}
		if e.Code != 0 {
			ending = append(ending, semconv.RPCResponseStatusCode(strconv.FormatInt(e.Code, 10)))
		}
		if kind := errorType(e); kind != "" {
			ending = append(ending, semconv.ErrorTypeKey.String(kind))
			span.SetStatus(codes.Error, string(e.Outcome))
		}
		span.SetAttributes(ending...)
		if e.Reference != "" {
			span.SetAttributes(referenceKey.String(e.Reference))
		}
		o.duration.RecordSet(ctx, e.Duration.Seconds(), attribute.NewSet(slices.Concat(attrs, ending)...))
	}
}

var revision = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

var methods = []string{
	"initialize", "ping", "server/discover", "subscriptions/listen", "logging/setLevel", "completion/complete",
	"tools/list", "tools/call", "prompts/list", "prompts/get",
	"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
	"tasks/get", "tasks/update", "tasks/cancel",
	"notifications/initialized", "notifications/cancelled", "notifications/progress", "notifications/roots/list_changed",
}

// describe returns the span's name, and the attributes that suit a metric too.
// Neither holds text that a client chose, so a client cannot multiply the time series.
func describe(e *runtime.Event) (name string, attrs []attribute.KeyValue) {
	if name = e.Method; !slices.Contains(methods, name) {
		name = "_OTHER"
	}
	attrs = append(attrs, semconv.McpMethodNameKey.String(name))
	if name == "tools/call" {
		attrs = append(attrs, semconv.GenAIOperationNameExecuteTool)
	}
	if e.Caller.Header != nil {
		attrs = append(attrs, semconv.NetworkTransportTCP)
	}
	switch e.Entry.Kind {
	case runtime.KindTool:
		return name + " " + e.Entry.Name, append(attrs, semconv.GenAIToolName(e.Entry.Name))
	case runtime.KindPrompt:
		return name + " " + e.Entry.Name, append(attrs, semconv.GenAIPromptName(e.Entry.Name))
	case runtime.KindResource:
		return name, append(attrs, resourceKey.String(e.Entry.Name))
	default:
		return name, attrs
	}
}

// clientErrors are the JSON-RPC codes that the conventions count as the client's
// mistakes and not as errors of the server: parse error, invalid request, method
// not found, invalid params and resource not found.
var clientErrors = []int64{-32700, -32600, -32601, -32602, -32002}

// errorType returns the value of error.type, or "" if the server did not fail.
func errorType(e *runtime.Event) string {
	switch {
	case e.Outcome == runtime.OutcomeOK || e.Outcome == runtime.OutcomeAsked || e.Outcome == runtime.OutcomeAccepted:
		return ""
	case slices.Contains(clientErrors, e.Code):
		return ""
	case e.Code != 0:
		return strconv.FormatInt(e.Code, 10)
	case e.Method == "tools/call": // the result has isError
		return "tool_error"
	}
	return semconv.ErrorTypeOther.Value.AsString()
}
