//! The parameters of the call that is being typed.

use std::ops::Range;

use synsema_compiler::editor::signature_at;
use tower_lsp::lsp_types::{
    Documentation, ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams,
    SignatureInformation,
};

use crate::markdown;
use crate::position::Encoding;
use crate::workspace::Workspace;

pub(crate) fn signature_help(
    workspace: &Workspace,
    params: &SignatureHelpParams,
) -> Option<SignatureHelp> {
    let (project, offset) = workspace.cursor(&params.text_document_position_params)?;
    let (signature, active) = signature_at(&project, offset)?;
    // Offsets into a label count UTF-16, whatever was agreed for columns.
    let units = |offset| Encoding::Utf16.width(signature.label.get(..offset).unwrap_or_default());
    let parameter = |range: &Range<usize>| ParameterInformation {
        label: ParameterLabel::LabelOffsets([units(range.start), units(range.end)]),
        documentation: None,
    };
    // With no index, an editor marks the first parameter.
    let active_parameter = Some(active.unwrap_or(signature.parameters.len()) as u32);
    let information = SignatureInformation {
        parameters: Some(signature.parameters.iter().map(parameter).collect()),
        label: signature.label,
        documentation: signature
            .help
            .map(|it| Documentation::MarkupContent(markdown::document([it]))),
        active_parameter,
    };
    Some(SignatureHelp {
        signatures: vec![information],
        active_signature: Some(0),
        active_parameter,
    })
}
