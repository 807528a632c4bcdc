package otel_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/otel"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

type recorder struct {
	*runtimetest.Client
	spans   *tracetest.SpanRecorder
	metrics *metric.ManualReader
}

func record(t *testing.T, service *runtime.Service, opts ...runtime.Option) *recorder {
	r := &recorder{spans: tracetest.NewSpanRecorder(), metrics: metric.NewManualReader()}
	r.Client = runtimetest.New(t, service, append(opts, otel.Instrument(otel.Config{
		TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(r.spans)),
		MeterProvider:  metric.NewMeterProvider(metric.WithReader(r.metrics)),
	}))...)
	return r
}

func (r *recorder) last() sdktrace.ReadOnlySpan {
	ended := r.spans.Ended()
	return ended[len(ended)-1]
}

func text(attrs ...attribute.KeyValue) string {
	set := attribute.NewSet(attrs...)
	return set.Encoded(attribute.DefaultEncoder())
}

func TestSpansAndMetricsFollowTheConventions(t *testing.T) {
	r := record(t, testservice.Everything())
	const private = "hunter2"
	check := func(wants ...string) {
		t.Helper()
		span := r.last()
		got := fmt.Sprintf("%s: %v %v %s", span.Name(), span.SpanKind(), span.Status(), text(span.Attributes()...))
		for _, want := range wants {
			testservice.Contains(t, got, want)
		}
		if strings.Contains(got, private) {
			t.Errorf("the span holds a value: %s", got)
		}
	}
	r.Call("echo", nil)
	r.Call("echo", map[string]any{"text": private})
	check("tools/call echo: server {Unset }", "gen_ai.operation.name=execute_tool,gen_ai.tool.name=echo,jsonrpc.request.id=", "mcp.method.name=tools/call,mcp.protocol.version=2026-07-28")
	r.Call("echo", map[string]any{"n": private})
	check("{Error invalid}", "error.type=tool_error")
	r.Call("fail", nil)
	check("{Error internal}", "mcpgen.reference=")
	_, _ = r.Session().CallTool(t.Context(), &mcp.CallToolParams{Name: private})
	check("tools/call: server {Unset }", "mcpgen.outcome=unknown", "rpc.response.status_code=-32602")
	r.Read("item://" + private)
	check("resources/read: server", "mcpgen.resource=item://{text}")
	r.Prompt("review", map[string]string{"text": private, "n": "1"})
	check("prompts/get review: server", "gen_ai.prompt.name=review")

	var data metricdata.ResourceMetrics
	if err := r.metrics.Collect(t.Context(), &data); err != nil {
		t.Fatal(err)
	}
	m := data.ScopeMetrics[0].Metrics[0]
	got := m.Name + " " + m.Unit
	for _, point := range m.Data.(metricdata.Histogram[float64]).DataPoints {
		got += fmt.Sprintf("\n%d × %s", point.Count, text(point.Attributes.ToSlice()...))
	}
	testservice.Contains(t, got, "mcp.server.operation.duration s\n")
	testservice.Contains(t, got, "2 × gen_ai.operation.name=execute_tool,gen_ai.tool.name=echo,mcp.method.name=tools/call,mcpgen.outcome=ok")
	testservice.Contains(t, got, "1 × gen_ai.operation.name=execute_tool,mcp.method.name=tools/call,mcpgen.outcome=unknown")
}

func TestASuccessfulTaskHasNoError(t *testing.T) {
	r := record(t, testservice.Tasks())
	r.Call("echo", nil)
	var got string
	for _, span := range r.spans.Ended() {
		got += fmt.Sprintf("%s: %v %s\n", span.Name(), span.Status(), text(span.Attributes()...))
	}
	for _, want := range []string{"tools/call echo: {Unset }", "mcpgen.outcome=accepted", "tasks/get: {Unset }", "mcp.method.name=tasks/get"} {
		testservice.Contains(t, got, want)
	}
	if strings.Contains(got, "error.type") || strings.Contains(got, "_OTHER") {
		t.Errorf("got the spans\n%s", got)
	}
}

func TestTheCallersTraceGoesOnIntoTheFunction(t *testing.T) {
	inside := make(chan trace.SpanContext, 1)
	r := record(t, testservice.Everything(), runtime.WithMiddleware(func(ctx context.Context, _ runtime.Call, next func(context.Context) error) error {
		inside <- trace.SpanContextFromContext(ctx)
		return next(ctx)
	}))
	inMeta, inHeader := strings.Repeat("a", 32), strings.Repeat("b", 32)
	parent := func(traceID string) string { return "00-" + traceID + "-00000000000000c1-01" }
	client := r.As(runtime.Caller{ID: "ada", Header: http.Header{"Traceparent": {parent(inHeader)}}})
	for _, test := range []struct {
		meta  any
		want  string
		links int
	}{{parent(inMeta), inMeta, 1}, {nil, inHeader, 0}, {"nonsense", inHeader, 0}, {7, inHeader, 0}} {
		if _, err := client.Session().CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Meta: mcp.Meta{"traceparent": test.meta}}); err != nil {
			t.Fatal(err)
		}
		span := r.last()
		if span.Parent().TraceID().String() != test.want || len(span.Links()) != test.links || !span.SpanContext().Equal(<-inside) {
			t.Errorf("with %v: the parent's trace is %s, with %d links", test.meta, span.Parent().TraceID(), len(span.Links()))
		}
	}
}
