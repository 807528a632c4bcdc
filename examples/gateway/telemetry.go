package main

import (
	"context"
	"errors"
	"log"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
)

// exportTelemetry sends traces and metrics to the collector, if there is one. The exporters
// read its address and the other OTEL_ variables themselves. Call flush before the program ends.
func exportTelemetry(ctx context.Context, collector string) (flush func(), err error) {
	if collector == "" {
		return func() {}, nil
	}
	service, serviceErr := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "warehouse")), resource.WithFromEnv())
	spans, spansErr := otlptracehttp.New(ctx)
	metrics, metricsErr := otlpmetrichttp.New(ctx)
	if err := errors.Join(serviceErr, spansErr, metricsErr); err != nil {
		return nil, err
	}
	tracers := trace.NewTracerProvider(trace.WithResource(service), trace.WithBatcher(spans))
	meters := metric.NewMeterProvider(metric.WithResource(service), metric.WithReader(metric.NewPeriodicReader(metrics)))
	otel.SetTracerProvider(tracers)
	otel.SetMeterProvider(meters)
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if err := errors.Join(tracers.Shutdown(ctx), meters.Shutdown(ctx)); err != nil {
			log.Print("exporting telemetry: ", err)
		}
	}, nil
}
