/* oneDNN's reorder. A conversion that it cannot fuse gets a second pass, in place. */
#include <cstring>

#include <dnnl.hpp>

#include "bench/peers/shapes.hh"

static_assert(DNNL_CPU_RUNTIME == DNNL_RUNTIME_OMP, "no other runtime takes our thread count");

namespace
{
using dnnl::memory;
using Type = memory::data_type;

struct Program {
    struct Step {
        dnnl::primitive primitive;
        std::unordered_map<int, memory> arguments;
    };

    dnnl::engine engine{dnnl::engine::kind::cpu, 0};
    dnnl::stream stream{engine};
    std::vector<Step> steps;
    bool generated = false; /* the reorder is no reference loop */

    /* It takes no stride below 1. */
    memory wrap(void *data, Type type, const std::vector<Axis> &axes, int64_t Axis::*side) const
    {
        memory::dims sizes, strides;

        for (const Axis &axis : axes) {
            if (axis.*side <= 0)
                throw dnnl::error(dnnl_invalid_arguments, "stride");
            sizes.push_back(axis.size);
            strides.push_back(axis.*side);
        }
        return {{sizes, type, strides}, engine, data};
    }

    void add_reorder(const memory &dst, const memory &src)
    {
        dnnl::reorder::primitive_desc reorder(src, dst);

        generated = std::strstr(reorder.impl_info_str(), "jit") != nullptr;
        steps.push_back({dnnl::reorder(reorder), {{DNNL_ARG_FROM, src}, {DNNL_ARG_TO, dst}}});
    }

    void operator()()
    {
        for (const Step &step : steps)
            step.primitive.execute(stream, step.arguments);
        stream.wait();
    }
};

/* Version 3 passes an operation's arguments straight to its primitive descriptor. */
template <typename Primitive, typename... Arguments>
Primitive make_primitive(const dnnl::engine &engine, Arguments... arguments)
{
#if DNNL_VERSION_MAJOR >= 3
    return Primitive(typename Primitive::primitive_desc(engine, arguments...));
#else
    return Primitive({typename Primitive::desc(arguments...), engine});
#endif
}

#if DNNL_VERSION_MAJOR >= 3
#define IN_PLACE(desc) desc, desc
#else
#define IN_PLACE(desc) desc
#endif

void add_activation(Program &program, const memory &dst, restride_function function)
{
    auto algorithm = function == RESTRIDE_SILU ? dnnl::algorithm::eltwise_swish
                                               : dnnl::algorithm::eltwise_gelu_erf;

    program.steps.push_back(
        {make_primitive<dnnl::eltwise_forward>(program.engine, dnnl::prop_kind::forward_inference,
                                               algorithm, IN_PLACE(dst.get_desc()), 1.0F, 0.0F),
         {{DNNL_ARG_SRC, dst}, {DNNL_ARG_DST, dst}}});
}

/* Batch normalisation gives (x - mean) / sqrt(variance). */
void add_scales(Program &program, const memory &dst, const double *scales, int64_t channels)
{
    const memory::desc each_channel({channels}, Type::f32, memory::format_tag::a);
    memory mean(each_channel, program.engine), variance(each_channel, program.engine);

    for (int64_t c = 0; c < channels; c++) {
        double scale = scales[c];

        static_cast<float *>(mean.get_data_handle())[c] = float(-BIAS / scale);
        static_cast<float *>(variance.get_data_handle())[c] = float(1 / (scale * scale));
    }
    program.steps.push_back(
        {make_primitive<dnnl::batch_normalization_forward>(
             program.engine, dnnl::prop_kind::forward_inference, IN_PLACE(dst.get_desc()), 0.0F,
             dnnl::normalization_flags::use_global_stats),
         {{DNNL_ARG_SRC, dst},
          {DNNL_ARG_DST, dst},
          {DNNL_ARG_MEAN, mean},
          {DNNL_ARG_VARIANCE, variance}}});
}

Program plan_copy(const job &job, size_t word)
{
    const Type type = word == 4 ? Type::f32 : word == 2 ? Type::bf16 : Type::u8;
    const Shape shape(job.dst, job.src, word);
    Program program;

    program.add_reorder(program.wrap(shape.dst, type, shape.axes, &Axis::dst),
                        program.wrap(shape.src, type, shape.axes, &Axis::src));
    /* On most CPUs it generates no code for 16-bit types, but does for pairs of bytes. */
    return word == 2 && !program.generated ? plan_copy(job, 1) : program;
}

Program plan_conversion(const job &job)
{
    static const Type types[] = {Type::u8,    Type::s8,  Type::undef, Type::undef, Type::s32,
                                 Type::undef, Type::f16, Type::bf16,  Type::f32,   Type::undef};
    const restride_conversion &cast = job.conversion;
    const scaling &scaling = job.scaling;
    std::vector<Axis> axes;
    Program program;

    for (int k = 0; k < job.src.rank; k++)
        axes.push_back({job.src.sizes[k], job.dst.strides[k], job.src.strides[k]});
    if (axes.empty() || (scaling.factors && (scaling.dim != 1 || job.tolerance == 0)))
        throw dnnl::error(dnnl_unimplemented, "scales");

    const memory dst = program.wrap(first_element(job.dst), types[cast.dst_type], axes, &Axis::dst);
    program.add_reorder(
        dst, program.wrap(first_element(job.src), types[cast.src_type], axes, &Axis::src));
    if (scaling.factors)
        add_scales(program, dst, scaling.factors, job.dst.sizes[1]);
    if (scaling.function != RESTRIDE_IDENTITY)
        add_activation(program, dst, scaling.function);
    return program;
}
} // namespace

void peer_enter(const job *job)
{
    try {
        enter_way(*job, job->kind == JOB_COPY
                            ? plan_copy(*job, std::gcd(job->src.elem_size, sizeof(float)))
                            : plan_conversion(*job));
    } catch (const dnnl::error &) { /* it refuses the layout or the types */
    }
}
