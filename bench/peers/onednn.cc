/* oneDNN's reorder. A conversion that it cannot fuse gets a second pass, in place. */
#include <algorithm>
#include <cstring>
#include <vector>

#include <dnnl.hpp>

#include "bench/peers/shapes.h"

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

    memory wrap(void *data, Type type, int rank, const int64_t *sizes, const int64_t *strides) const
    {
        return {{memory::dims(sizes, sizes + rank), type, memory::dims(strides, strides + rank)},
                engine,
                data};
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
void add_scales(Program &program, const memory &dst, const conversion &conversion, int64_t channels)
{
    const memory::desc each_channel({channels}, Type::f32, memory::format_tag::a);
    memory mean(each_channel, program.engine), variance(each_channel, program.engine);

    for (int64_t c = 0; c < channels; c++) {
        double scale = conversion.scales[c];

        static_cast<float *>(mean.get_data_handle())[c] = float(-conversion.biases[c] / scale);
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

/* A program without steps if oneDNN refuses the layout. */
Program plan_copy(const job *job, size_t word)
{
    const Type type = word == 4 ? Type::f32 : word == 2 ? Type::bf16 : Type::u8;
    auto forward = [](int64_t stride) { return stride > 0; };
    Program program;
    shape shape;

    shape_of(&shape, job, word);
    if (!std::all_of(shape.src_strides, shape.src_strides + shape.rank, forward) ||
        !std::all_of(shape.dst_strides, shape.dst_strides + shape.rank, forward))
        return program;
    try {
        program.add_reorder(
            program.wrap(shape.dst, type, shape.rank, shape.sizes, shape.dst_strides),
            program.wrap(shape.src, type, shape.rank, shape.sizes, shape.src_strides));
    } catch (const dnnl::error &) {
        program.steps.clear();
    }
    return program;
}

memory wrap_tensor(const Program &program, const restride_tensor &tensor, restride_type type)
{
    return program.wrap(tensor.data,
                        type == RESTRIDE_U8     ? Type::u8
                        : type == RESTRIDE_BF16 ? Type::bf16
                                                : Type::f32,
                        tensor.rank, tensor.sizes, tensor.strides);
}
} // namespace

void onednn_enter_copy(contest *contest, const job *job)
{
    const size_t word = word_size(job->src.elem_size, sizeof(float));
    Program program = plan_copy(job, word);

    /* On most CPUs it generates no code for 16-bit types, but does for pairs of bytes. */
    if (word == 2 && !program.generated)
        program = plan_copy(job, 1);
    if (!program.steps.empty())
        enter_peer(contest, job, "onednn", program);
}

void onednn_enter_conversion(contest *contest, const job *job, const conversion *conversion)
{
    Program program;

    try {
        memory dst = wrap_tensor(program, job->dst, conversion->dst_type);

        program.add_reorder(dst, wrap_tensor(program, job->src, conversion->src_type));
        if (conversion->scales)
            add_scales(program, dst, *conversion, job->dst.sizes[1]);
        if (conversion->function != RESTRIDE_IDENTITY)
            add_activation(program, dst, conversion->function);
    } catch (const dnnl::error &) {
        return;
    }
    enter_peer(contest, job, "onednn", program);
}
