package acceptance_test

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdkschema "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/terraform/lifecycle"
	"github.com/ksqldiff/ksqldiff/terraform/sdkv2"
	ksql "github.com/ksqldiff/ksqldiff/terraform/terraform-provider-ksql/internal/provider"
)

// The providers under test: ours, one of the ready SDKv2 resources, and one for each SDK of
// resources built from single attributes, as released programs have them.
const ours, readySDKv2, ownFramework, ownSDKv2 = "ksql", "ready", "own", "ownv2"

var providers = map[string]func(){
	ours:         func() { serve(ksql.New("test")) },
	ownFramework: func() { serve(func() provider.Provider { return smallProvider{} }) },
	readySDKv2: func() {
		serveSDKv2(map[string]*sdkschema.Resource{
			"ready_stream": sdkv2.Resource("stream"), "ready_table": sdkv2.Resource("table"),
			"ready_insert": sdkv2.Resource("insert"),
		})
	},
	ownSDKv2: func() {
		serveSDKv2(map[string]*sdkschema.Resource{
			"ownv2_stream": v2Stream, "ownv2_connector": releasedConnector(),
			"ownv2_note": sdkv2Note(),
		})
	},
}

const patience = time.Second

func connect() *lifecycle.Server {
	c, err := client.New(os.Getenv("KSQLDB_URL"))
	if err != nil {
		log.Fatal(err)
	}
	return lifecycle.New(c, patience)
}

func serve(p func() provider.Provider) {
	options := providerserver.ServeOpts{Address: "example.com/ksqldiff/ksql"}
	if err := providerserver.Serve(context.Background(), p, options); err != nil {
		log.Fatal(err)
	}
}

func serveSDKv2(resources map[string]*sdkschema.Resource) {
	configure := func(context.Context, *sdkschema.ResourceData) (any, diag.Diagnostics) { return connect(), nil }
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *sdkschema.Provider {
		return &sdkschema.Provider{ResourcesMap: resources, ConfigureContextFunc: configure}
	}})
}

type smallProvider struct{}

func (smallProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = ownFramework
}

func (smallProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{}
}

func (smallProvider) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = connect()
}

func (smallProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (smallProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		releasedStream,
		func() resource.Resource { return nestedResource{} },
		func() resource.Resource { return noteResource{} },
	}
}
